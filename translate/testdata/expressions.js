const f = (a, b = 1) => a * b;
let n = f(2) + f(3, 4);
const o = { n, ...{ m: 2 }, [`k${n}`]: [1, , ...[n++]] };
o.n ??= f(n, (n = 5));
const { m, ...rest } = o;
return o.missing?.length ?? rest.n >>> Math.min(m, 1);
