function counter(step) {
  let count = 0;
  return () => (count += step);
}
let total = 0;
for (let i = 0; i < 5000; i++) {
  const next = counter(i % 7);
  total += next() + next() + next();
}
return total;
