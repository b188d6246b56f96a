import * as z from 'zod';
import * as accounts from './accounts.ts';
import { AsSeen, InKb } from './documents.ts';
import { ById, Nothing, Ok, pageOf, Paging } from './fields.ts';
import { forAdmins, forAnyKey, forAnyone, forUsers } from './route.ts';
import * as signIn from './sign-in.ts';

const { ApiKey, Member, NewApiKey, User, UserRef } = accounts;

// prettier-ignore
export const ACCOUNT_ROUTES = {
  me: forAnyKey('GET /auth/me', 'The caller', Nothing, accounts.Me),
  signIn: forAnyone('POST /auth/session', 'Sign in with a password', signIn.SignIn, signIn.BrowserSession),
  signOut: forUsers('DELETE /auth/session', "End the caller's browser session", Nothing, Ok),
  changePassword: forUsers('POST /auth/password', "Change the caller's password, and end their other sessions", signIn.ChangePassword, Ok),
  createConsoleLink: forUsers('POST /auth/links', 'A link that opens the console, signed in as the caller', Nothing, signIn.Link),
  readLink: forAnyone('POST /auth/links/read', 'What a one-time link is for', signIn.LinkRef, signIn.LinkPurpose),
  useLink: forAnyone('POST /auth/links/use', 'Sign in with a one-time link', signIn.UseLink, signIn.BrowserSession),
  authorize: forUsers('POST /auth/authorizations', 'Let a command line on this machine have a key', signIn.Authorization, z.object({ code: z.string() })),
  getDevice: forUsers('GET /auth/devices/:user_code', 'The sign-in request that has this device code', signIn.DeviceRef, signIn.DeviceRequest),
  decideDevice: forUsers('POST /auth/devices/:user_code', 'Approve or deny that request', signIn.DecideDevice, Ok),

  addUser: forAdmins('POST /users', 'Add a user', accounts.UserDraft, signIn.NewUser),
  listUsers: forUsers('GET /users', "The hub's users, newest first", Paging, pageOf(User)),
  changeUser: forAdmins('PATCH /users/:user', 'Rename a user, or change their role', accounts.ChangeUser, User),
  resetPassword: forAdmins('POST /users/:user/reset', 'A new link for a user to set a password with', UserRef, signIn.NewUser),
  disableUser: forAdmins('POST /users/:user/disable', 'Shut a user out, and keep all that is theirs', UserRef, User),
  enableUser: forAdmins('POST /users/:user/enable', 'Let a disabled user in again', UserRef, User),
  removeUser: forAdmins('DELETE /users/:user', 'Remove a user, and revoke their keys', UserRef, User),

  listMembers: forUsers('GET /knowledge-bases/:kb/members', "A knowledge base's members", InKb, pageOf(Member)),
  setMember: forUsers('POST /knowledge-bases/:kb/members', 'Add a member, or change their role (its owners)', accounts.MemberDraft.extend(AsSeen.shape), Member),
  removeMember: forUsers('DELETE /knowledge-bases/:kb/members/:user', 'Remove a member (its owners), or leave', UserRef.extend(InKb.shape), accounts.FormerMember),

  createKey: forUsers('POST /keys', 'Create an API key', accounts.KeyDraft, NewApiKey),
  listKeyLimits: forUsers('GET /keys/knowledge-bases', "What a user's key can be limited to, as far as the caller may know", UserRef.partial(), pageOf(accounts.KeyLimit)),
  listKeys: forUsers('GET /keys', "The caller's API keys or, for an admin, a user's", accounts.ListKeys, pageOf(ApiKey)),
  regenerateKey: forUsers('POST /keys/:id/regenerate', 'Replace an API key with a new one like it', ById, NewApiKey),
  revokeKey: forUsers('DELETE /keys/:id', 'Revoke an API key', ById, ApiKey),
  listActivities: forUsers('GET /activities', "The caller's audit trail, newest first", accounts.ListActivities, pageOf(accounts.Activity)),
};
