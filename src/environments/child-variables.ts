const INHERITED = /^(?:PATH|LANG|LC_ALL|TZ|USER|LOGNAME|SYSTEMROOT|COMSPEC|PATHEXT)$/i;

/** The variables of a process that an environment starts: what programs need to run, and so no secret of ours. */
export function childVariables(now: Date | undefined, own: Record<string, string | undefined>): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return { ...Object.fromEntries(inherited), TRIALGATE_NOW: now?.toISOString(), ...own };
}
