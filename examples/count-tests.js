// Counts the Go tests of a repository, and measures the three files that have most.
const found = await tools.search_text({ query: "^func Test", regex: true, glob: "*_test.go", limit: 5000 });
const byFile = Object.entries(Object.groupBy(found.data.matches, (match) => match.path));
byFile.sort(([, a], [, b]) => b.length - a.length);

const largest = await Promise.all(
  byFile.slice(0, 3).map(async ([path, matches]) => {
    const file = await tools.read_file({ path, max_bytes: 500_000 });
    return { path, tests: matches.length, lines: file.output.split("\n").length - 1 };
  }),
);
return { tests: found.data.matches.length, files: byFile.length, largest };
