import { join } from "node:path";
import { expect, test } from "vitest";
import { readPairs } from "../src/formats/pairs-table.js";
import { readTable } from "../src/formats/table.js";
import { project, root } from "./support.js";

const saved = (name, content) => join(project({ [name]: content }).dir, name);
const GERMAN =
  'sep=;\r\nBewertung, März\r\n;;;\r\nID;Human ;JUDGE;Team\r\n01067;WAHR;0,5;Größe €\r\n\r\n1.10;FALSCH;;"a\r\nb"\r\n';
const OBJECTS = [
  { id: "01067", human: true, judge: 0.5, team: "Größe €" },
  { ID: "1.10", human: "no", judge: null, team: "a\nb" },
];

test.each([
  ["clean", () => saved("a.csv", 'id,human,judge,team\n01067,pass,0.5,Größe €\n1.10,fail,,"a\nb"\n'), [2, 3]],
  ["Windows-1252", () => saved("a.csv", Buffer.from(GERMAN.replace("€", "\x80"), "latin1")), [5, 7]],
  ["a BOM, no sep=", () => saved("a.CSV", `\ufeff${GERMAN.slice(7)}`), [4, 6]],
  ["UTF-16", () => saved("a.txt", Buffer.from(`\ufeff${GERMAN.slice(7).replaceAll(";", "\t")}`, "utf16le")), [4, 6]],
  ["a workbook", () => join(root, "test/tables/titled.xlsx"), [4, 6]],
  ["JSON lines", () => saved("a.jsonl", OBJECTS.map((row) => JSON.stringify(row)).join("\r\n\r\n")), [1, 3]],
  ["JSON", () => saved("a.json", JSON.stringify({ about: {}, rows: OBJECTS }, null, 1)), [4, 10]],
])("%s reads like any other, with its own line numbers", async (_, save, [first, second]) => {
  const file = save();
  expect((await readTable(file, ["id", "human"])).rows.map(({ cells }) => cells.id)).toEqual(["01067", "1.10"]);
  expect([...(await readPairs(file, "team"))]).toEqual([
    ["Größe €", [{ line: first, human: 1, judge: 0.5 }]],
    ["a\nb", [{ line: second, human: 0, judge: null }]],
  ]);
});

test.each([
  ["a.csv", 'human,judge,note\n1,1,"two\nlines"\nmaybe,1,\n', /a\.csv:4: "maybe" in the column "human"/],
  ["a.csv", "human,judge\n1,1\n1,0,5\n", /:3: This row has 3 cells/],
  ["a.csv", 'human,judge\n1,1\n"1,0\n0,0\n', /:3: A quoted cell/],
  ["a.csv", "human,judge\n1,1\n10,0\n", /:3: 10 in the column "human" is not from 0 to 1/],
  ["a.csv", "human,Human,judge\n1,1,1\n", /Two columns are named "human"/],
  ["a.csv", "person;judge\n1;1\n", /no column "human"[\s\S]*"person", "judge"/],
  ["a.csv", "human,judge\n", /no rows/],
  ["a.csv", `human,judge\n${"1,1\n".repeat(1_000_001)}`, /limit of 1,000,000 rows/],
  ["a.jsonl", '{"human":1,"judge":1}\n{"human":[1],"judge":1}', /:2: "\[1\]" in the column/],
  ["a.xlsx", "human,judge\n1,1\n", /cannot be read as an Excel workbook/],
  ["a.xls", "", /ends in \.xls/],
])("bad table %#, %s, is refused with its cause", async (name, content, message) => {
  await expect(readPairs(saved(name, content))).rejects.toThrow(message);
});

const workbook = (name) => join(root, `test/tables/${name}.xlsx`);

// Saved by LibreOffice, with a merged title, a sheet of notes, a hidden sheet, and a value in the very last cell.
test.each(["kinds", "kinds-1904"])("each kind of cell in %s.xlsx reads as what it means", async (name) => {
  const { rows } = await readTable(workbook(name), ["kind"]);
  expect(Object.fromEntries(rows.map(({ cells }) => [cells.kind, cells.value]))).toEqual({
    date: "2027-03-01",
    moment: "2027-03-01T14:30:00",
    time: "09:05:00",
    duration: "30:00:00",
    "digits as text": "007",
    padded: "01067",
    percent: "12.5%",
    money: "1234.5",
    long: "123456789012345",
    boolean: "true",
    sum: "0.3",
    zero: "0",
    joined: "ab",
    test: "false",
    nothing: "",
    fonts: "a <b>\nc ",
    missing: "#N/A",
    divided: "#DIV/0!",
  });
  expect(rows.slice(0, 5).map(({ cells }) => cells.group)).toEqual(["when", "when", "when", "when", ""]);
});

test("an error, or a formula that was never calculated, is refused in a column that is read", async () => {
  await expect(readTable(workbook("kinds"), ["kind", "value"])).rejects.toThrow(/:19: .*#N\/A[\s\S]*:20: .*#DIV/);
  // XlsxWriter puts 0 for a formula's result, which would be a verdict.
  await expect(readPairs(workbook("uncalculated"))).rejects.toThrow(/:2: .*"judge".*never calculated/);
});

test("scores may have any scale that both columns share", async () => {
  const groups = await readPairs(saved("a.csv", "human;judge\n5;4,5\n1;2\n"));
  expect(groups.get("all").map(({ judge }) => judge)).toEqual([4.5, 2]);
});
