const double = async (n) => 2 * (await n);
async function sum(count) {
  let total = 0;
  for (let i = 0; i < count; i++) total += await double(i);
  return total;
}
return await sum(5000);
