-- Takes parked entries that are due, or one suspect, which it marks as started alone.
-- KEYS: stream, due, crashes, reservations (unused)
-- ARGV: group, consumer, parking consumer, most entries, bytes to stop at, 'suspect' or 'due'
-- Returns {schedule, {{id, deliveries, crash record or '', fields}...}, ids of deleted entries}.
local stream, due, crashes = KEYS[1], KEYS[2], KEYS[3]
local group, consumer, parking, bytesLeft = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[5])
local alone = ARGV[6] == 'suspect'

local claimed, lost = {}, {}

local function claim(id)
  local entry = pending(stream, group, id)
  if not entry then return call('HDEL', crashes, id) end
  if entry[2] ~= parking then return end

  local body = call('XCLAIM', stream, group, consumer, 0, id)[1]
  if not body then
    call('XACK', stream, group, id)
    lost[#lost + 1] = id
    return call('HDEL', crashes, id)
  end
  if alone then call('HSET', crashes, id, 'alone') end
  claimed[#claimed + 1] = {id, entry[4] + 1, call('HGET', crashes, id) or '', body[2]}
  bytesLeft = bytesLeft - sizeOf(body[2])
end

for _, id in ipairs(call('ZRANGEBYSCORE', due, alone and -1 or 0, alone and -1 or now(), 'LIMIT', 0, ARGV[4])) do
  claim(id)
  call('ZREM', due, id)
  if bytesLeft <= 0 then break end
end
return {schedule(due), claimed, lost}
