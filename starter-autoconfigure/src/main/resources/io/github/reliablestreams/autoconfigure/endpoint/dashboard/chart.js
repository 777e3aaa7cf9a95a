// One figure over time. Where it was unknown the line has a gap, never a zero.

import { element, setText } from './dom.js';
import { duration } from './format.js';

const WIDTH = 300;
const HEIGHT = 48;
const LONGEST_STEP = 15_000;
const SPANS = [1, 2, 5, 10, 15].map((minutes) => minutes * 60_000);

export function chart(label, hint, format) {
  const value = element('dd');
  const [picture, area, line] = ['svg', 'path', 'path'].map((tag) =>
    document.createElementNS('http://www.w3.org/2000/svg', tag),
  );
  picture.setAttribute('viewBox', `0 0 ${WIDTH} ${HEIGHT}`);
  picture.setAttribute('preserveAspectRatio', 'none');
  picture.setAttribute('aria-hidden', 'true');
  area.classList.add('area');
  line.classList.add('line');
  picture.append(area, line);
  const [start, peak] = [element('span'), element('span')];
  const plot = element('dd.plot', picture, element('div.axis', start, peak));
  let samples = [];

  return {
    node: element('div.chart', element('dt', { title: hint }, label), value, plot),

    /** Returns the oldest known value of the last so many milliseconds. */
    earlier: (by) => samples.find((sample) => sample.at >= Date.now() - by && sample.value != null)?.value,

    /** Leaves a gap, and the last figure on show. */
    skip: () => samples.push({ at: Date.now(), value: null }),

    add(latest) {
      const now = Date.now();
      samples = [...samples.filter((sample) => sample.at >= now - SPANS.at(-1)), { at: now, value: latest }];
      const span = SPANS.find((candidate) => candidate >= now - samples[0].at);
      const known = samples.map((sample) => sample.value).filter((number) => number != null);
      const highest = Math.max(0, ...known);
      const x = (sample) => (WIDTH * (1 - (now - sample.at) / span)).toFixed(1);
      const y = (sample) => (HEIGHT - 1 - ((HEIGHT - 3) * sample.value) / (highest || 1)).toFixed(1);
      const points = (run) => run.map((sample) => `${x(sample)},${y(sample)}`).join(' ');
      const runs = unbroken(samples);
      line.setAttribute('d', runs.map((run) => `M${points(run)}h0`).join(''));
      area.setAttribute('d', runs.map((run) => `M${x(run[0])},${HEIGHT} ${points(run)}V${HEIGHT}z`).join(''));
      setText(value, latest == null ? 'unknown' : format(latest));
      value.classList.toggle('unknown', latest == null);
      setText(start, `last ${duration(span / 1000)}`);
      setText(peak, known.length ? `peak ${format(highest)}` : '');
    },
  };
}

function unbroken(samples) {
  const runs = [[]];
  for (const sample of samples) {
    if (sample.value == null || sample.at - runs.at(-1).at(-1)?.at > LONGEST_STEP) runs.push([]);
    if (sample.value != null) runs.at(-1).push(sample);
  }
  return runs.filter((run) => run.length);
}
