-- Takes parked entries that are due, or a group of suspects, or one suspect that it marks as running alone.
-- KEYS: stream, due, crashes, reservations, the waiting letters' records
-- ARGV: group, consumer, parking consumer, most entries, bytes to stop at, 'due' or 'group' or 'alone',
--       how many messages the listener runs at once, then, for an ordered listener, one argument for each key: the id
--       whose turn has come and, after spaces, any that follow it
-- Returns {schedule, {{id, deliveries, crash record or '', fields}...}, ids of deleted entries,
--       {{id, milliseconds until it is worth asking again, or -1 for a suspect}...}}.
--       It looks at no more keys once it has the most entries. A first id that it looked at and doesn't list is finished.
--       Followers come on top of the most entries, and only with all the ids before them.
local stream, due, crashes = KEYS[1], KEYS[2], KEYS[3]
local group, consumer, parking, bytesLeft = ARGV[1], ARGV[2], ARGV[3], math.min(ARGV[5], MOST_BYTES)
local most, which, atOnce, time = tonumber(ARGV[4]), ARGV[6], tonumber(ARGV[7]), now()

local SUSPECT, WHILE_BEING_PARKED, WHILE_HELD, WHILE_ITS_LETTER_WAITS = -1, 10, 100, 60000
local claimed, lost, refused, noLongerDue = {}, {}, {}, {}
local hasRecords = call('HLEN', crashes) > 0

local function recordOf(id)
  return (hasRecords or which == 'alone') and call('HGET', crashes, id)
end

local function claim(id, entry)
  noLongerDue[#noLongerDue + 1] = id
  if not entry then return call('HDEL', crashes, id) end
  if entry[2] ~= parking then return end

  local body = call('XCLAIM', stream, group, consumer, '0', id)[1]
  if not body then
    call('XACK', stream, group, id)
    lost[#lost + 1] = id
    return call('HDEL', crashes, id)
  end
  if which == 'alone' then call('HSET', crashes, id, 'alone') end
  claimed[#claimed + 1] = {id, entry[4] + 1, recordOf(id) or '', body[2]}
  bytesLeft = bytesLeft - sizeOf(body[2])
end

-- Tells whether a suspect may run in the way that is asked for. Each crash halves the group that it may run in, until it
-- has to run alone. It does so at once in a listener so narrow that groups would gain little.
local groupSize = most
local function suits(id)
  local count = crashCount(recordOf(id))
  if count >= ALONE_FROM or atOnce <= 4 then return which == 'alone' end
  if which == 'alone' then return false end
  local size = math.min(groupSize, math.max(math.floor(atOnce / 2 ^ (count - 1)), 1), 4 ^ (ALONE_FROM - count))
  if #claimed >= size then return false end
  groupSize = size
  return true
end

-- Returns nil for an entry that may be claimed now.
local function waitFor(id, owner)
  if owner == WAITING_LETTERS then return WHILE_ITS_LETTER_WAITS end
  if owner ~= parking then return owner == consumer and WHILE_BEING_PARKED or WHILE_HELD end
  local dueAt = tonumber(call('ZSCORE', due, id) or 0)
  if dueAt ~= SUSPECT then
    return (dueAt > time or bytesLeft <= 0 or which ~= 'due') and math.max(dueAt - time, 0) or nil
  end
  if which == 'due' or bytesLeft <= 0 or not suits(id) then return SUSPECT end
end

-- An entry with a record is left until its turn. If a consumer has already died with it, another crash while it only
-- waited would make it a suspect.
local function claimFollowers(nextId, bytesToLeave)
  for id in nextId do
    local entry, before = bytesLeft > bytesToLeave and pending(stream, group, id), #claimed
    if entry and not waitFor(id, entry[2]) and not recordOf(id) then claim(id, entry) end
    if #claimed == before then return end
  end
end

if ARGV[8] then
  -- Followers leave half of the room to other keys.
  local runs, bytesToLeave = {}, math.max(bytesLeft - ARGV[5] / 2, 0)
  for i = 8, #ARGV do
    local nextId, before = ARGV[i]:gmatch('%S+'), #claimed
    local id = nextId()
    local entry = pending(stream, group, id)
    if entry and letsItsKeyGoOn(entry, KEYS[5]) then entry = nil end
    local wait = entry and waitFor(id, entry[2])
    if wait then refused[#refused + 1] = {id, wait} else claim(id, entry) end
    if #claimed > before then runs[#claimed] = nextId end
    if #claimed == most then break end
  end
  for _, nextId in ipairs(runs) do claimFollowers(nextId, bytesToLeave) end
else
  local from, to, candidates = 0, time, math.min(most, MOST_ENTRIES)
  if which ~= 'due' then from, to, candidates = SUSPECT, SUSPECT, MOST_ENTRIES end
  for _, id in ipairs(call('ZRANGEBYSCORE', due, from, to, 'LIMIT', 0, candidates)) do
    if which == 'due' or suits(id) then claim(id, pending(stream, group, id)) end
    if bytesLeft <= 0 or #claimed == groupSize then break end
  end
end
if noLongerDue[1] then call('ZREM', due, unpack(noLongerDue)) end
return {schedule(due), claimed, lost, refused}
