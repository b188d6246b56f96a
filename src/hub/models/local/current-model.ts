// The local model as the settings have it now, so that a change needs no restart.
import type { Log } from '../../../system/log.ts';
import { LocalModel } from './local-model.ts';

/** Reading the settings for every prompt would cost more than a tenth of its time. */
const SETTINGS_KEPT_MS = 1000;

export interface LocalModelSettings {
  local_model?: 'on' | 'off';
  models_dir?: string;
}

export type Embedder = Pick<LocalModel, 'embed'>;

export class CurrentModel {
  private model?: LocalModel;
  private readAt = -Infinity;

  constructor(
    private readonly settings: () => Promise<LocalModelSettings>,
    private readonly log: Log,
  ) {}

  /** Undefined while it is off, missing or damaged. It loads when it is first used. */
  async get(): Promise<LocalModel | undefined> {
    if (performance.now() - this.readAt > SETTINGS_KEPT_MS) await this.readSettings();
    const { model } = this;
    return model && !['missing', 'damaged'].includes(model.state()) ? model : undefined;
  }

  /** Until it is next used. */
  async unload(): Promise<void> {
    await this.model?.unload();
  }

  async close(): Promise<void> {
    const { model } = this;
    [this.model, this.readAt] = [undefined, Infinity];
    await model?.unload();
  }

  private async readSettings(): Promise<void> {
    // A broken settings file is reported elsewhere, and must not end recall.
    const settings = await this.settings().catch(() => undefined);
    this.readAt = Math.max(this.readAt, performance.now());
    const folder = settings?.local_model === 'on' ? settings.models_dir : undefined;
    if (!settings || folder === this.model?.folder || this.readAt === Infinity) return;
    void this.unload();
    this.model = folder ? new LocalModel(folder, this.log) : undefined;
  }
}
