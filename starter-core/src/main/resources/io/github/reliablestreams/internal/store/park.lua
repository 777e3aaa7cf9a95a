-- Moves entries from their owner to the parking consumer, where they wait until they are due.
-- KEYS: stream, due, crashes, reservations, the waiting letters' records
-- ARGV: group, owner, parking consumer, least idle time,
--       then one argument for each entry, with spaces between: id, the delivery count that it must have (0 for any),
--       reason, delay or shelved score, error or ''
-- Returns for each entry: 1 parked, 0 no longer the owner's, -1 deleted from the stream.
local stream, due, crashes = KEYS[1], KEYS[2], KEYS[3]
local group, owner, parking, leastIdle = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

-- Beyond so many records, an error is cut short, at the start of a character.
local WHOLE_ERRORS, SHORT_ERROR_BYTES = 1000, 120

-- Whether any entry had a record when this call began.
local hasRecords = call('HLEN', crashes) > 0

-- An entry's record is its last error after a '!', or else says how many consumers have died with it.
local function recordAfter(reason, id, error)
  if #error > SHORT_ERROR_BYTES and call('HLEN', crashes) > WHOLE_ERRORS then
    error = error:sub(1, SHORT_ERROR_BYTES):gsub('[\192-\255][\128-\191]*$', '')
  end
  if error ~= '' then return '!' .. error end
  if reason == 'FAILED' or reason == 'WAITING' then return false end
  local record = hasRecords and call('HGET', crashes, id)
  if reason ~= 'ABANDONED' then return record == 'alone' and ALONE_FROM or record end
  if record == 'alone' or record == 'condemned' then return 'condemned' end
  local count = crashCount(record) + 1
  return ({'once', 'suspect'})[count] or count
end

local time, dueTimes = now(), {}

local function park(id, deliveries, reason, delay, error)
  local entry = pending(stream, group, id)
  if not entry then call('HDEL', crashes, id) end
  if not entry or entry[2] ~= owner or entry[3] < leastIdle or (deliveries > 0 and entry[4] ~= deliveries) then
    return 0
  end
  -- The next claim adds one delivery, so only a failed run keeps the one it used.
  local used = reason == 'FAILED' and entry[4] or math.max(entry[4] - 1, 0)
  local exists = assign(stream, group, id, parking, used)
  local record = exists and recordAfter(reason, id, error)
  if record then call('HSET', crashes, id, record) elseif hasRecords then call('HDEL', crashes, id) end
  if not exists then return -1 end
  local score = reason == 'QUEUED' and '0' or reason == 'SHELVED' and delay or time + delay
  dueTimes[#dueTimes + 1], dueTimes[#dueTimes + 2] = crashCount(record) >= 2 and -1 or score, id
  return 1
end

local results = {}
for i = 5, #ARGV do
  local id, deliveries, reason, delay, error = ARGV[i]:match('^(%S+) (%S+) (%S+) (%S+) (.*)')
  results[i - 4] = park(id, tonumber(deliveries), reason, delay, error)
end
if dueTimes[1] then call('ZADD', due, unpack(dueTimes)) end
return results
