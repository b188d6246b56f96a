/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** A filter that lets through the first few items with each key. */
export function atMostEach<Item>(count: number, keyOf: (item: Item) => unknown): (item: Item) => boolean {
  const taken = new Map<unknown, number>();
  return (item) => {
    const key = keyOf(item);
    return taken.set(key, (taken.get(key) ?? 0) + 1).get(key)! <= count;
  };
}

export function countShared<Item>(one: Set<Item>, other: Set<Item>): number {
  return [...one].filter((item) => other.has(item)).length;
}

/** The share of all their items that both sets hold. */
export function overlapOf<Item>(one: Set<Item>, other: Set<Item>): number {
  const shared = countShared(one, other);
  return shared / (one.size + other.size - shared) || 0;
}
