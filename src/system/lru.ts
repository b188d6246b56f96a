/** Makes `key` the map's most recently used entry. Past `max` entries, the least recently used is evicted. */
export function setMostRecent<Key, Value>(
  map: Map<Key, Value>,
  key: Key,
  value: Value,
  max: number,
  evict: (oldest: Key) => unknown = (oldest) => map.delete(oldest),
): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > max) evict(map.keys().next().value!);
}
