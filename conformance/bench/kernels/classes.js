class Shape {
  #scale = 2;
  constructor(size) { this.size = size; }
  get scaled() { return this.size * this.#scale; }
  area() { return 0; }
}
class Square extends Shape {
  constructor(size) { super(size + 1); }
  area() { return this.scaled * this.scaled + super.area(); }
}
let total = 0;
for (let i = 0; i < 5000; i++) total += new Square(i % 10).area();
return total;
