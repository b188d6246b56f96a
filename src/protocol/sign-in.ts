// The schemas for signing in, in the console and on the command line.
import * as z from 'zod';
import { User, UserName } from './accounts.ts';
import { Name } from './fields.ts';

/** Under the hub's address. The console takes its page from the fragment, which no server or log ever sees. */
export const CONSOLE_PATH = '/console';
export const OAUTH = {
  clientId: 'memhub-cli',
  metadata: '/.well-known/oauth-authorization-server',
  authorize: '/oauth/authorize',
  device: '/oauth/device_authorization',
  token: '/oauth/token',
  /** Where a person types a device's code. */
  verify: '/device',
  deviceGrant: 'urn:ietf:params:oauth:grant-type:device_code',
} as const;

export const MIN_PASSWORD_CHARS = 10;
const Typed = z.string().min(1).max(1000);
const Password = Typed.min(MIN_PASSWORD_CHARS, `needs at least ${MIN_PASSWORD_CHARS} characters`);

export const SignIn = z.object({ name: Name, password: Typed });
export const ChangePassword = z.object({ current: Typed.optional().describe('If there is one'), password: Password });

export const BrowserSession = z.object({
  token: z.string().describe('Sent as a bearer key'),
  expires_at: z.string(),
  user: User,
});
export type BrowserSession = z.infer<typeof BrowserSession>;

export const Link = z.object({
  url: z.string().describe('It works once'),
  expires_at: z.string(),
});
export type Link = z.infer<typeof Link>;

export const NewUser = User.extend({ ...Link.shape, url: Link.shape.url.describe('Where they set a password, once') });
export type NewUser = z.infer<typeof NewUser>;

export const LinkRef = z.object({ token: Name.describe('From a link: …/console#/link/TOKEN') });
export const LinkPurpose = z.object({
  purpose: z
    .enum(['first_admin', 'password', 'console'])
    .describe('console needs no password; first_admin takes a name'),
  name: z.string(),
});
export type LinkPurpose = z.infer<typeof LinkPurpose>;
export const UseLink = LinkRef.extend({ password: Password.optional(), name: UserName.optional() });

/** An authorisation code is sent only to a program on the user's own machine. */
const LoopbackAddress = z
  .string()
  .max(200)
  .regex(/^http:\/\/(127\.0\.0\.1|\[::1\]):\d{1,5}\/[\w/-]*$/, 'must be like http://127.0.0.1:PORT/callback');

export const Authorization = z.object({
  code_challenge: z.string().regex(/^[\w-]{43}$/, 'must be an S256 challenge'),
  redirect_uri: LoopbackAddress,
  key_name: Name.default('command line').describe('For the key that it gets, such as the host name'),
});
export type Authorization = z.output<typeof Authorization>;

export const DeviceRef = z.object({ user_code: Name.describe('In any letter case, with or without its dash') });
export const DeviceRequest = z.object({ key_name: z.string(), address: z.string(), created_at: z.string() });
export type DeviceRequest = z.infer<typeof DeviceRequest>;
export const DecideDevice = DeviceRef.extend({ approve: z.boolean() });
