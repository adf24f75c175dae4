function* count(n) {
  try {
    while (n > 0) yield n--;
  } finally {
    console.log("done");
  }
}
const sum = async (a, b) => a + (await b);
await sum(...count(2));
