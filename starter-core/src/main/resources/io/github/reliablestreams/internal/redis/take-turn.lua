-- Spaces a group's handler calls out evenly, over all of its instances.
-- KEYS: stream, the group's last turn: when it began and how many messages it had
-- ARGV: group, microseconds for each message, how many messages this turn has
-- Returns 0 if the turn is the caller's, else the microseconds until the next.
local time, pace = call('TIME'), tonumber(ARGV[2])
time = time[1] * 1e6 + time[2]

-- The last turn's length goes by the caller's limit, so that raising the limit takes effect at once.
local began, messages = (call('GET', KEYS[2]) or ''):match('(%d+) (%d+)')
local next = began and began + messages * pace or time
if next > time then return math.ceil(next - time) end

-- A caller always wakes a little late, and that must not add up to a lower rate.
local turn = string.format('%.0f %s', math.max(next, time - 5000), ARGV[3])
ignoreMemoryLimit(KEYS[1], ARGV[1])
call('SET', KEYS[2], turn, 'PX', math.ceil(ARGV[3] * pace / 1000) + 5)
return 0
