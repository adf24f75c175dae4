const numbers = Array.from({ length: 10000 }, (_, i) => i);
return numbers.map((n) => n * 3).filter((n) => n % 2 === 0).reduce((sum, n) => sum + n, 0);
