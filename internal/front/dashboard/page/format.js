// Writes numbers and times for people.

export const count = (n, noun) => `${n} ${noun}${n === 1 ? '' : 's'}`;
export const someOf = (items, most = 10) => items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
export const words = (name) => name.replaceAll('_', ' ');
export const dollars = (amount) => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
export const tokens = (n) => `${new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format(n)} tokens`;

// A cost that a CLI did not report is never shown as zero, and a sum that lacks one never looks whole.
export function price(usd, unknownRuns) {
  if (usd == null) return unknownRuns > 0 ? 'unknown' : dollars(0);
  return unknownRuns > 0 ? `${dollars(usd)} + unknown (${count(unknownRuns, 'run')})` : dollars(usd);
}

// Is as short as a row needs. Tokens stand in for a cost that is unknown.
export function spend({ usd, unknown_runs, tokens: tokenCount }) {
  if (usd == null) return tokenCount ? tokens(tokenCount) : '';
  return `${dollars(usd)}${unknown_runs > 0 ? ' + unknown' : ''}`;
}

// Returns what all of a task's attempts have spent: the cost, and the tokens.
export function spentBy({ spending }) {
  if (spending.length === 0) return [];
  const priced = spending.filter((run) => run.cost_usd != null);
  const sum = (runs, amountOf) => runs.reduce((total, run) => total + amountOf(run), 0);
  const tokenCount = sum(spending, (run) => run.input_tokens + run.output_tokens);
  return [priced.length > 0 ? price(sum(priced, (run) => run.cost_usd), spending.length - priced.length) : 'cost unknown', tokenCount > 0 && tokens(tokenCount)];
}

export function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'm']].find(([least]) => seconds >= least) ?? [1, 's'];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function clock(time, withSeconds) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: 'short', day: 'numeric' };
  return date.toLocaleString([], { ...day, hour: '2-digit', minute: '2-digit', second: withSeconds ? '2-digit' : undefined, hourCycle: 'h23' });
}

export const runTime = (task) => task.started_at && task.finished_at && duration(new Date(task.finished_at) - new Date(task.started_at));
