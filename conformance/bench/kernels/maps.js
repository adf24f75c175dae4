const counts = new Map(), seen = new Set();
for (let i = 0; i < 15000; i++) {
  const key = "k" + ((i * 31) % 997);
  counts.set(key, (counts.get(key) ?? 0) + 1);
  seen.add(i % 1500);
}
return [counts.size, seen.size, counts.get("k31")];
