-- Parks, as due, a page of the pending entries that have no owner. XNACK leaves them so, from Redis 8.8.
-- KEYS: stream, due, crashes, reservations, the waiting letters' records
-- ARGV: group, parking consumer
-- Returns {how many it has parked, ids of deleted entries}.
local stream, group = KEYS[1], ARGV[1]

-- Such an entry counts as delivered in 1970, so it has been idle for longer than 30 years.
local parked, lost, time = 0, {}, now()
for _, listed in ipairs(call('XPENDING', stream, group, 'IDLE', '1000000000000', '-', '+', MOST_ENTRIES)) do
  local id = listed[1]
  if assign(stream, group, id, ARGV[2], pending(stream, group, id)[4]) then
    call('ZADD', KEYS[2], time, id)
    parked = parked + 1
  else
    lost[#lost + 1] = id
  end
end
return {parked, lost}
