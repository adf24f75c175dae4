let hash = 7, sum = 0;
for (let i = 0; i < 50000; i++) {
  hash = (hash * 31 + i) % 1000003;
  sum += (hash & 255) - (i >> 8);
}
return [hash, sum];
