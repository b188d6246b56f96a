import type { ComponentChildren, InputHTMLAttributes, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { HubError } from '../api.ts';
import { t } from '../language.ts';
import { isSecondPress, notePress } from './double-press.ts';
import { Problem, toast } from './messages.tsx';

/** A form's fields by name. Empty fields are omitted. */
export type Values = Record<string, string>;

export function valuesOf(form: HTMLFormElement): Values {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== '')) as Values;
}

/** The hub names a field as the API does, as in "cwd: is empty". The user knows it by its label. */
function withLabels(message: string, form: HTMLFormElement): string {
  return message.replace(/(?<=^|; |；)(\w+)[\w.]*(?=: |：)/g, (path, name: string) => {
    return form.querySelector(`label:has([name="${name}"]) > span`)?.textContent ?? path;
  });
}

interface FormProps<Fields> {
  submit: string;
  onSubmit(values: Fields): Promise<unknown> | void;
  onInput?(form: HTMLFormElement): void;
  /** Puts the fields in one row, and puts them back to their defaults after each submit. */
  inline?: boolean;
  /** Beside the submit button. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** The browser has checked `required` and the choices, and the hub checks the rest. */
export function Form<Fields = Values>({
  submit,
  onSubmit,
  onInput,
  inline,
  actions,
  children,
}: FormProps<Fields>): VNode {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: boolean; error?: unknown }>({});
  const button = useRef<HTMLButtonElement>(null);

  async function send(form: HTMLFormElement): Promise<void> {
    if (isBusy || isSecondPress(button.current!)) return;
    notePress(button.current!);
    setState({ isBusy: true });
    try {
      await onSubmit(valuesOf(form) as Fields);
      if (inline) form.reset();
      setState({});
    } catch (cause) {
      if (cause instanceof HubError) cause.message = withLabels(cause.message, form);
      setState({ error: cause });
    }
  }

  return (
    <form
      class={inline ? 'inline' : 'stacked'}
      onSubmit={(event) => (event.preventDefault(), send(event.currentTarget))}
      onInput={(event) => onInput?.(event.currentTarget)}
      onKeyDown={(event) =>
        event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
    >
      {children}
      <Problem error={error} />
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={isBusy} ref={button}>
          {submit}
        </button>
        {actions}
      </div>
    </form>
  );
}

/** `autofocus` works only for what is in the page when it loads. */
export function useFocus<Element extends HTMLElement>(isWanted = true): { current: Element | null } {
  const element = useRef<Element>(null);
  useEffect(() => void (isWanted && element.current?.focus()), []);
  return element;
}

type FieldProps = { label: string; name: string; focus?: boolean } & InputHTMLAttributes<HTMLInputElement>;

export function Field({ label, focus = false, ...input }: FieldProps): VNode {
  return (
    <label>
      <span>{label}</span>
      <input autocomplete="off" {...input} ref={useFocus<HTMLInputElement>(focus)} />
    </label>
  );
}

export type Choice<Value extends string = string> = Value | readonly [value: Value, text: string];

interface SelectProps<Value extends string> {
  label: string;
  choices: readonly Choice<Value>[];
  /** The field's name in a form. The first choice is the default unless `value` is given. */
  name?: string;
  value?: Value;
  /** Shown in place of a default, where none is safe. The form is not sent until the user has chosen. */
  placeholder?: string;
  onChoose?(value: Value): unknown;
  /** Hides the label, except from screen readers. */
  bare?: boolean;
}

export function Select<Value extends string>({
  label,
  choices,
  name,
  value,
  placeholder,
  onChoose,
  bare,
}: SelectProps<Value>): VNode {
  // An object, so that each reset draws the default again.
  const [{ picked }, setChoice] = useState<{ picked?: Value }>({});
  const select = useRef<HTMLSelectElement>(null);
  const reset = (): void => setChoice({});
  const pairs = choices.map((choice) => (typeof choice === 'string' ? ([choice, choice] as const) : choice));

  async function choose(chosen: Value): Promise<void> {
    setChoice({ picked: chosen });
    try {
      await onChoose?.(chosen);
    } catch (error) {
      reset();
      toast(error as Error);
    }
  }
  // Not after the paint, when it could undo a choice that was just made.
  useLayoutEffect(reset, [value]);
  useEffect(() => {
    const { form } = select.current!;
    form?.addEventListener('reset', reset);
    return () => form?.removeEventListener('reset', reset);
  }, []);

  return (
    <label>
      <span class={bare ? 'unseen' : undefined}>{label}</span>
      <select
        aria-label={label}
        name={name}
        ref={select}
        required={Boolean(placeholder)}
        value={picked ?? value ?? (placeholder ? '' : pairs[0]?.[0])}
        onChange={(event) => choose(event.currentTarget.value as Value)}
      >
        {placeholder && <option value="">{placeholder}</option>}
        {pairs.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface ButtonProps {
  onPress(): unknown;
  /** A confirmation to ask for before `onPress` runs. */
  question?: string;
  look?: 'primary' | 'danger' | 'plain';
  shortcut?: string;
  children: ComponentChildren;
}

export function Button({ onPress, question, look, shortcut, children }: ButtonProps): VNode {
  const [isBusy, setBusy] = useState(false);

  async function press(event: MouseEvent): Promise<void> {
    const button = event.currentTarget as HTMLElement;
    if (isBusy || isSecondPress(button) || (question && !confirm(question))) return;
    notePress(button);
    setBusy(true);
    try {
      await onPress();
    } catch (error) {
      toast(error as Error);
    }
    setBusy(false);
  }

  return (
    <button type="button" class={look} aria-disabled={isBusy} aria-keyshortcuts={shortcut} onClick={press}>
      {children}
    </button>
  );
}

export function Copyable({ text }: { text: string }): VNode {
  const code = useRef<HTMLElement>(null);

  async function copy(): Promise<void> {
    getSelection()?.selectAllChildren(code.current!);
    // Browsers allow clipboard access only on HTTPS and loopback.
    if (!isSecureContext) return toast(t('Selected. Press Ctrl+C or ⌘C to copy it.'));
    await navigator.clipboard.writeText(text);
    toast(t('Copied.'));
  }

  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <Button onPress={copy}>{t('Copy')}</Button>
    </div>
  );
}
