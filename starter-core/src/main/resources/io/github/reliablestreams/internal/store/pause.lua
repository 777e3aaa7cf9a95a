-- Pauses a group, unless it is paused. The flag holds when that began, in server milliseconds.
-- KEYS: stream, paused
-- ARGV: group
-- Returns for how many milliseconds it has been paused.
ignoreMemoryLimit(KEYS[1], ARGV[1])
local time = now()
local since = math.min(tonumber(call('GET', KEYS[2]) or time) or 0, time)

-- Written even if it is there, since WAIT vouches only for what precedes its own connection's last write.
call('SET', KEYS[2], string.format('%.0f', since))
return time - since
