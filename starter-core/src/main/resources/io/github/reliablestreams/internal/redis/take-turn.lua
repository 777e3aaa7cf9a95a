-- Spaces a group's handler calls out evenly, over all of its instances.
-- KEYS: stream, the time of the group's next turn
-- ARGV: group, the microseconds that this turn uses up
-- Returns 0 if the turn is the caller's, else the microseconds until the next.
local time = call('TIME')
time = time[1] * 1e6 + time[2]

local next = tonumber(call('GET', KEYS[2])) or time
if next > time then return math.ceil(next - time) end

-- A caller always wakes a little late, and that must not add up to a lower rate.
next = math.max(next, time - 5000) + ARGV[2]
ignoreMemoryLimit(KEYS[1], ARGV[1])
call('SET', KEYS[2], next, 'PX', math.ceil(ARGV[2] / 1000) + 5)
return 0
