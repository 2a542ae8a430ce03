import { openStore, storeLocation } from "../../store/open.js";
import { importFile } from "../import-file.js";
import type { OutputOptions } from "../options.js";
import { jsonDocument, reportOn, showReport } from "../outcome.js";
import { printJson } from "../print.js";

export default async function importFiles(files: string[], options: OutputOptions): Promise<number> {
  const store = await openStore(storeLocation(options.store));
  const reports = [];
  for (const file of files) {
    const report = await reportOn(await importFile(file, store), { ...options, failures: 0 });
    showReport(report, options);
    reports.push(report);
  }
  if (options.json) printJson(await jsonDocument(reports));
  await store.close();
  return 0;
}
