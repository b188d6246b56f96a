// An image that is embedded in a text, as editors paste it. Read as words, its data would match any short query.

/** Masking may have taken a part of it for a secret, and mail programs wrap it. */
const BASE64 = String.raw`(?:[\w+/=%-]+|\[REDACTED\]|\r?\n(?=[\w+/=]{60}|[\w+/=]+[)"'>]))+`;
const SVG = String.raw`<svg(?:(?!data:).){0,100000}?</svg>`;
const DATA = String.raw`(data:[\w+.-]{1,40}/[\w+.-]{1,80}(?:;[\w=-]{1,40}){0,4},)((?<=base64,)${BASE64}|${SVG}|%3C[^\s")>]+)`;
const ANY = new RegExp(DATA, 'gi');
const IN_IMAGE_OR_LINK = new RegExp(String.raw`(?<=\]\(<?|\]: ?<?|\bsrc=["']?)${DATA}`, 'gi');

/** A shorter one is an example, which someone may look for. */
const MIN_CHARS = 40;

/** With spaces in place of the data, so that offsets stay the same. */
export function withBlankDataUris(text: string): string {
  return text.replace(ANY, (uri, _, data: string) => (data.length < MIN_CHARS ? uri : ' '.repeat(uri.length)));
}

/** For a document, which an agent may open whole. */
export function withoutImageData(markdown: string): string {
  return markdown.replace(IN_IMAGE_OR_LINK, (uri, head: string, data: string) =>
    data.length < MIN_CHARS ? uri : `${head}…`,
  );
}
