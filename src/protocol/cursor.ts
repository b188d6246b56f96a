/** A position in a list that has its newest row first. It means the same on any hub. */
export function cursorAfter(time: string, id: string): string {
  return Buffer.from(`${time} ${id}`).toString('base64url');
}
