-- What the scripts for delayed messages share.
-- KEYS: stream, the delayed messages' due times, their entries, their schedule ids, then the script's own
-- A ticket is a delayed message's id among those entries. The hash of schedule ids has each id, after a colon, with its
-- ticket, and each of those tickets with its id.
local stream, dueTimes, delayedEntries, scheduleIds = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

-- This is added to the due time of a message that has to be transferred to its partition first. DueSet has the same number.
local TO_TRANSFER = 2 ^ 43

-- Splits a text at its spaces.
local function split(text)
  local parts = {}
  for part in text:gmatch('%S+') do parts[#parts + 1] = part end
  return parts
end

-- Takes a due time, or '+' and a delay, then what to add to that, and XADD's arguments after the key. Returns the ticket.
local function addDelayed(due, offset, ...)
  local time, sequence = call('XADD', delayedEntries, ...):match('(%d+)-(%d+)')
  wrote = true
  -- The id tells the server's time in whole milliseconds, and a message must not be early.
  if due:sub(1, 1) == '+' then due = time + 1 + due:sub(2) end
  -- Padded, so that messages that are due together sort in the order in which they were sent.
  local ticket = string.format('%s-%06d', time, sequence)
  call('ZADD', dueTimes, due + offset, ticket)
  return ticket
end

-- Returns 0 if another client has deleted the entry, else 1.
local function removeDelayed(ticket)
  call('ZREM', dueTimes, ticket)
  return call('XDEL', delayedEntries, ticket)
end

local function deleteEmptyKeys()
  if call('XLEN', delayedEntries) == 0 then call('DEL', delayedEntries) end
  if call('ZCARD', dueTimes) == 0 then call('DEL', scheduleIds) end
end

-- After this the message can't be cancelled or replaced.
local function forgetScheduleId(ticket)
  local id = call('HGET', scheduleIds, ticket)
  if id then call('HDEL', scheduleIds, ticket, ':' .. id) end
end

-- Returns the earliest due time, and the earliest among the messages that have to be transferred. Either may be nil.
local function firstDue()
  local function from(least)
    return tonumber(call('ZRANGEBYSCORE', dueTimes, least, '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2])
  end
  local first = from('-inf')
  local toTransfer = first and from(TO_TRANSFER)
  if not toTransfer then return first end
  return math.min(first, toTransfer - TO_TRANSFER), toTransfer - TO_TRANSFER
end

