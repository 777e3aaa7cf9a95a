-- Describes a group at one instant.
-- KEYS: stream, due, crashes, reservations (unused)
-- ARGV: group
-- Returns {schedule, {{consumer, pending, idle}...}}.
local consumers, total = {}, 0
for i, info in ipairs(call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
  info = named(info)
  consumers[i] = {info.name, info.pending, info.idle}
  total = total + info.pending
end
if total > 0 then return {schedule(KEYS[2]), consumers} end

-- These records can outlive their entry, as when it is deleted, or acknowledged by a consumer given up for dead.
call('DEL', KEYS[2], KEYS[3])
return {{0, -1, 0}, consumers}
