import { modelEndpoint } from '../../client/model/download.ts';
import { type InstallJob, installModel } from '../../client/model/install.ts';
import { removeModel } from '../../client/model/remove.ts';
import { Staging } from '../../client/model/staging.ts';
import { modelStatus } from '../../client/model/status.ts';
import { displayPath, resolveUserPath } from '../../client/paths.ts';
import { loadSettings } from '../../client/settings.ts';
import { readCredentials } from '../../client/target.ts';
import { answerHub } from '../../hub/models/local/model-process.ts';
import { prepareModel } from '../../hub/models/local/prepare.ts';
import { diskFaultOf, MemhubError } from '../../protocol/errors.ts';
import { DOWNLOAD_BYTES, MODEL_NAME } from '../../system/model-files.ts';
import { defineCommand, type Group } from '../command.ts';
import { usageError } from '../parse.ts';
import { MARKS } from '../style.ts';
import { messages, showProgress } from '../terminal.ts';
import { megabytes, modelText, progressText } from '../text/local-model.ts';

const PROGRESS_MS = 200;

const install = defineCommand({
  purpose:
    `Download the local model (${megabytes(DOWNLOAD_BYTES)}) from Hugging Face, or from the mirror in HF_ENDPOINT.\n` +
    'It goes on from a download that stopped, repairs a damaged model, and does nothing if all is there.',
  args: {
    from: {
      type: 'string',
      valueHint: 'FOLDER',
      description: 'Take model.safetensors and tokenizer.json from this folder, and use no network',
    },
  },
  examples: ['memhub model install', 'memhub model install --from /mnt/usb/granite-embedding-107m-multilingual'],
  async run({ args: { from }, caller: { env } }) {
    if (from === '') throw usageError('--from needs a folder.', 'See `memhub model install --help`.');
    const { settings, sources } = await loadSettings(env);
    const before = await modelStatus(settings);
    if (before.installed) return { ok: true, changed: false, ...before };
    if (before.state === 'off' && !from) {
      const message = `local_model is off in ${displayPath(sources.local_model!)}, so the model is not downloaded.`;
      throw new MemhubError('conflict', message, 'Set it to on, and run this again.');
    }
    if (readCredentials().base_url)
      messages.warn('This machine uses a remote hub, which needs the model on its own machine, or in its container.');
    const source = from ? { folder: resolveUserPath(from) } : { endpoint: modelEndpoint(env) };
    await installWithProgress({ modelsDir: settings.models_dir, source, prepare: prepareModel });
    return { ok: true, changed: true, ...(await modelStatus(settings)) };
  },
  text: modelText,
});

async function installWithProgress(job: InstallJob): Promise<void> {
  const staging = new Staging(job.modelsDir);
  const progress = setInterval(() => {
    const bytes = staging.bytesSoFar();
    showProgress(bytes < DOWNLOAD_BYTES ? `Getting the model: ${progressText(bytes)}…` : 'Preparing the model…');
  }, PROGRESS_MS);
  try {
    await installModel(job);
  } catch (error) {
    throw explained(error, job.modelsDir);
  } finally {
    clearInterval(progress);
    showProgress();
  }
}

/** The usual advice for a folder that cannot be written is about MEMHUB_HOME. */
function explained(error: unknown, modelsDir: string): unknown {
  const fault = diskFaultOf(error);
  const hint = `The model needs 250 MB in ${displayPath(modelsDir)}, and only someone who may write there can change it. The setting models_dir names another folder.`;
  return fault ? MemhubError.from({ ...fault, hint }) : error;
}

const status = defineCommand({
  purpose: 'Check the files of the local model, and show whether it is installed, downloading, damaged or off.',
  args: {},
  examples: ['memhub model status --json'],
  run: async ({ caller }) => modelStatus((await loadSettings(caller.env)).settings),
  text: modelText,
});

const remove = defineCommand({
  purpose: 'Delete the local model, for all who share its folder, and stop its download. Recall then goes by words.',
  args: {},
  examples: ['memhub model remove'],
  async run({ caller }) {
    const { models_dir } = (await loadSettings(caller.env)).settings;
    const removed = await removeModel(models_dir).catch((error) => Promise.reject(explained(error, models_dir)));
    return { ok: true, removed, installed: false, models_dir };
  },
  text: ({ removed, models_dir }) =>
    removed
      ? `${MARKS.ok} Removed the local model from ${displayPath(models_dir)}.\n  \`memhub setup\` gets it again, unless local_model is off.`
      : `There is no local model in ${displayPath(models_dir)}.`,
});

const work = defineCommand({
  purpose: "Embed a hub's texts, as given on standard input.",
  hidden: true,
  args: { folder: { type: 'positional', required: true, description: 'The folder of models' } },
  examples: ['memhub model work ~/.memhub/models'],
  run: ({ args }) => answerHub(args.folder),
  text: () => '',
});

export const command: Group = {
  defaultCommand: 'status',
  purpose: `The embedding model that a hub on this machine runs, to recall by meaning: ${MODEL_NAME}.`,
  commands: { install, status, remove, work },
};
