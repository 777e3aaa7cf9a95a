-- Describes a group at one instant.
-- KEYS: stream, due, crashes, reservations
-- ARGV: group
-- Returns {schedule, {{consumer, pending, idle}...}}.
local consumers, total = {}, 0
for i, info in ipairs(call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
  info = named(info)
  consumers[i] = {info.name, info.pending, info.idle}
  total = total + info.pending
end

-- These records can outlive their entry, as when it is deleted, or acknowledged by a consumer given up for dead.
if total == 0 then
  call('DEL', KEYS[3], KEYS[4])
elseif call('HLEN', KEYS[4]) > total then
  local sample = call('HRANDFIELD', KEYS[4], 1000, 'WITHVALUES')
  for i = 1, #sample, 2 do
    if not pending(KEYS[1], ARGV[1], sample[i + 1]) then call('HDEL', KEYS[4], sample[i]) end
  end
end
return {schedule(KEYS[2]), consumers}
