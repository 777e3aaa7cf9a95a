-- Describes a group at one instant.
-- KEYS: stream, due, crashes
-- ARGV: group
-- Returns {schedule, {{consumer, pending, idle}...}}.
local consumers, total = {}, 0
for i, info in ipairs(call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
  info = named(info)
  consumers[i] = {info.name, info.pending, info.idle}
  total = total + info.pending
end

-- A crash record outlives its entry when a consumer that was given up for dead acknowledges it after all.
if total == 0 then call('DEL', KEYS[3]) end
return {schedule(KEYS[2]), consumers}
