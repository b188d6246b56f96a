// The text that `reg export` writes.

/** A text value of the exported key itself, or undefined if it has none of that name. */
export function valueInExport(text: string, name: string): string | undefined {
  const [, key] = text.replace(/,\\\r?\n */g, ',').split(/^\[.*\]\r?$/m);
  // The caller goes on to write the value, so what is not understood must never pass for an empty one.
  if (key === undefined) throw new Error('The registry export has no key.');
  const start = `"${name.toLowerCase()}"=`;
  const data = key
    .split(/\r?\n/)
    .find((line) => line.toLowerCase().startsWith(start))
    ?.slice(start.length);
  if (data === undefined) return undefined;
  if (/^"([^"\\]|\\["\\])*"$/.test(data)) return data.slice(1, -1).replace(/\\(.)/g, '$1');
  const hex = /^hex\(2\):([\da-f,]*)$/i.exec(data)?.[1];
  if (hex === undefined) throw new Error(`${name} in the registry is not one line of text.`);
  return Buffer.from(hex.replaceAll(',', ''), 'hex').toString('utf16le').split('\0')[0];
}

export function expandVariables(text: string): string {
  return text.replace(/%([^%]+)%/g, (whole, name: string) => process.env[name] ?? whole);
}
