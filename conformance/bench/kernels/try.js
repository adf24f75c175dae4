let passed = 0, failed = 0;
for (let i = 0; i < 20000; i++) {
  try {
    if (i % 20 === 0) throw new Error("bad row");
    passed += i & 3;
  } catch (error) {
    failed += error.message.length;
  }
}
return [passed, failed];
