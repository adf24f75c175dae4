function* upTo(n) {
  for (let i = 0; i < n; i++) yield i;
}
function* evens(numbers) {
  for (const n of numbers) if (n % 2 === 0) yield n;
}
let total = 0;
for (const n of evens(upTo(15000))) total += n;
return total;
