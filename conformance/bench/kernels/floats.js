let x = 0.1, total = 0;
for (let i = 0; i < 30000; i++) {
  x = 3.7 * x * (1 - x);
  total += Math.sqrt(x) / 2;
}
return Math.round(total);
