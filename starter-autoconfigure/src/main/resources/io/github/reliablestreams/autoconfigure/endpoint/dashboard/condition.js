// Says in a word how a group is doing, and why.

import { duration, plural, seconds } from './format.js';

/** For this many seconds an unfinished message is ordinary traffic. */
const ORDINARY = 10;
const STUCK = 60;

/**
 * The library's own consumers end their name in their lease. Silence matters only while there is work, since before
 * Redis 7.2 another program's consumer that waits for a message looks the same as one that has died.
 */
export function isSilent(consumer) {
  const lease = /^rs:.*:[0-9a-f]{16}:(\d+)ms$/.exec(consumer.name)?.[1];
  return seconds(consumer.idle) > (lease ? lease / 1000 : STUCK);
}

/** Takes a group, its lag half a minute ago, and for how many seconds it has been seen to finish nothing. */
export function conditionOf(group, earlierLag, stillFor) {
  const age = seconds(group.oldestUnfinished);
  const oldest = `Its oldest unfinished message has waited ${duration(age)}.`;
  if (group.paused) return { label: 'Paused', tone: 'warn', why: 'No instance starts a handler until it is resumed.' };
  if (age < ORDINARY && group.lag != null) return { label: 'Keeping up', tone: 'good' };
  if (group.lag === 0 && group.inFlight === 0) {
    return { label: 'Retrying', tone: 'warn', why: `${plural(group.retrying, 'message')} failed and will run again.` };
  }
  if (age >= ORDINARY && group.consumers.every(isSilent)) {
    return { label: 'Nobody reading', tone: 'bad', why: 'Messages are waiting, and no consumer is taking them.' };
  }
  if (group.lag == null) return { label: 'Lag unknown', tone: 'warn', why: 'Its backlog is still being counted.' };
  if (age >= STUCK && stillFor >= ORDINARY) {
    return { label: 'Stalled', tone: 'bad', why: `It has finished nothing for at least ${duration(stillFor)}.` };
  }
  if (group.lag > earlierLag + group.rate) return { label: 'Falling behind', tone: 'bad', why: oldest };
  if (group.lag < earlierLag) return { label: 'Catching up', tone: 'warn', why: oldest };
  return { label: 'Behind', tone: 'warn', why: oldest };
}
