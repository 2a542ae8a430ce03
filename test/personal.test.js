import fc from "fast-check";
import { expect, test } from "vitest";
import { findPersonal, findPersonalInField, maskPersonal } from "../src/privacy/personal.js";

// The datum is between «». All are made up, or published samples.
test.each([
  ["email", "Write to «jan.kowalski+shop@poczta.onet.pl»."],
  ["email", "<«jürgen@müller.de»>"],
  ["email", "«ada@notexample.com»"],
  ["phone", "It is «+49 30 901820»."],
  ["phone", "«+49 (0)171 2345678», thanks"],
  ["phone", "Mój numer to «(+48) 601 234 567»."],
  ["phone", "«0048 601 234 567»"],
  ["phone", "Order A-1 «+48601234567» 3 times"],
  ["phone", "Meine Nummer: «0171/2345678»"],
  ["phone", "Bestellung 4711, «01712345678»"],
  ["phone", "unter «030 12345678» oder"],
  ["phone", "Tel. «089-1234567»"],
  ["phone", "Rückruf bitte an «03012345678»"],
  ["phone", "kontakt «601-234-567»"],
  ["phone", "Proszę zadzwonić: «601234567»"],
  ["phone", "tel. «22 123 45 67»"],
  ["phone", "I am at «(415) 555-2671»."],
  ["phone", "Call me on «020 7123 4567»"],
  ["iban", "An «DE89 3704 0044 0532 0130 00» bitte"],
  ["iban", "«de89370400440532013000»"],
  ["iban", "to «GB29 NWBK 6016 1331 9268 19» and no other"],
  ["iban", "konto «61 1090 1014 0000 0712 1981 2874»"],
  ["iban", "IBAN:«PL61\u00a01090\u00a01014\u00a00000\u00a00712\u00a01981\u00a02874»."],
  ["card", "Refund order A-1 to «4111 1111 1111 1111»."],
  ["card", "«4111 1111 1111 1111» 12/28"],
  ["card", "«5555-5555-5555-4444»"],
  ["card", "card «4111111111111111» 123"],
  ["card", "Amex «3782 822463 10005»"],
  ["national-id", "PESEL: «44051401359»"],
  ["national-id", "«44051401359»"],
  ["national-id", "dowód osobisty «ABA300000»"],
  ["national-id", "Personalausweis «T220001293»"],
  ["national-id", "SV-Nummer «65 180539 W 00 1»"],
  ["national-id", "«536-90-4399»"],
  ["national-id", "My SSN is «536904399»"],
  ["national-id", "National Insurance number «AB 12 34 56 C»"],
  ["tax-id", "Steuer-ID «36 574 261 809»"],
  ["tax-id", "Steuernummer «181/815/08155»"],
  ["tax-id", "USt-IdNr. «DE136695976»"],
  ["tax-id", "NIP «8567346215»"],
  ["tax-id", "firma «856-734-62-15»"],
])("finds the %s in %s", (kind, marked) => {
  const text = marked.replace(/[«»]/g, "");
  expect(findPersonal(text)).toEqual([{ kind, start: marked.indexOf("«"), end: marked.indexOf("»") - 1 }]);
});

test.each([
  "ada@example.com, b@mail.example.org, c@shop.test, logo@2x.png, zod@4.6.7, git@github.com:a/b",
  "Call me on 26.02.2026, or 2026-02-26, or 02/26/2026 at 10:30, or 01.03.26.",
  "Rufen Sie vom 01.02.2026 - 05.02.2026 an, 0800-1700 Uhr",
  "2026-02-26T10:15:30+01:00 and 1767349200000",
  "Order 4111111111111111, Bestellnummer: 44051401359, zamówienie nr 601 234 567, #36574261809",
  "Orders 12345678901, 44051401359 and 36574261809",
  "Call me about order 601234567 or #W2378156 or ORD-601234567",
  "Order 302-1234567-1234567, item 8567346215, tracking 00340434161094042557",
  "1.234.567,89 €, $1,234,567.89, 512 345 678 zł, 1 512 345 678, +1234567.89, +12 345 678 901 EUR",
  "4111 1111 1111 1112, DE89 3704 0044 0532 0130 01, PESEL 44051401358, NIP 8567346216",
  "192.168.100.200, v10.15.7, 52.520008, 13.404954, 01067 Dresden, ISBN 978-3-16-148410-0",
  "550e8400-e29b-41d4-a716-446655440000",
  "Smartphone 7363354090, Headphones (9408160950)",
  "Call (212) 555-0134",
  "Ihre Erstattung wurde bearbeitet",
])("finds nothing in %s", (text) => {
  expect(maskPersonal(text)).toBe(text);
});

test("a field's name says what its number is", () => {
  expect(findPersonalInField("mobilePhone", "601234567")).toEqual([{ kind: "phone", start: 0, end: 9 }]);
  expect(findPersonalInField("order_id", "44051401359")).toEqual([]);
});

test("data that stand side by side are each masked", () => {
  expect(maskPersonal("a@b.de +48 601 234 567 +49 30 901820, 4111111111111111 5555555555554444")).toBe(
    "[email] [phone] [phone], [card] [card]",
  );
  expect(maskPersonal("Tel. 601234567,602345678; 4111111111111111,5555555555554444")).toBe(
    "Tel. [phone],[phone]; [card],[card]",
  );
});

test("positions are in order and never overlap", () => {
  const parts = fc.constantFrom("+48", "601 234 567", "4111 1111", "a@b.de", "44051401359", "tel", " ", "-", "0171");
  const isOrdered = (pieces) =>
    findPersonal(pieces.join("")).every(({ start, end }, at, all) => start < end && start >= (all[at - 1]?.end ?? 0));
  fc.assert(fc.property(fc.array(parts, { maxLength: 12 }), isOrdered), { seed: 1, numRuns: 300 });
});
