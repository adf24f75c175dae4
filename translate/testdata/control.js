const later = [];
outer: for (let i = 0; i < 3; i++) {
  later.push(() => i);
  for (const x of [1, 2]) {
    try {
      if (x > i) continue outer;
    } finally {
      switch (x) {
        case 1: break;
        default: return x;
      }
    }
  }
}
