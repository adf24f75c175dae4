class Failure extends Error {
  static count = 0;
  #code;
  constructor(code) {
    super("failed");
    this.#code = code;
  }
  get code() { return this.#code; }
}
new Failure(7).code;
