-- Takes one bounded step toward a stream's limits, whether or not the entries are finished.
-- KEYS: stream
-- ARGV: max length, max age or 0
-- Returns {entries removed, length, {{group, about how many of those it had not read}...}}.
local stream, maxLength, before = KEYS[1], tonumber(ARGV[1]), call('XLEN', KEYS[1])
if before == 0 or (before <= maxLength and ARGV[2] == '0') then return {0, before, {}} end

local length, cutoff, NO_BOUND = before, ARGV[2] ~= '0' and now() - ARGV[2] or 0, 2 ^ 53

local cutShort = false
local function trim(time, most)
  local removed, more = trimHead(stream, string.format('%.0f', time), most)
  length, cutShort = length - removed, more
end

-- Removes what is over the limits and before a time. Returns false if some of that may be left for the next step.
local function trimBefore(time)
  if length > maxLength then trim(time, length - maxLength) end
  if cutoff > 0 and not cutShort then trim(math.min(time, cutoff), before) end
  return not cutShort
end

local groups = {}
for i, info in ipairs(call('XINFO', 'GROUPS', stream)) do
  info = named(info)
  groups[i] = {name = info.name, unreadFrom = math.min(info['last-delivered-id']:match('%d+') + 1, NO_BOUND)}
end
table.sort(groups, function(a, b) return a.unreadFrom < b.unreadFrom end)

-- Trimming stops at each group's place in turn, since whatever goes after that is unread by it.
local passed = 0
while passed < #groups and trimBefore(groups[passed + 1].unreadFrom) do
  passed = passed + 1
  groups[passed].length = length
end
if passed == #groups then trimBefore(NO_BOUND) end

local unread = {}
for i, group in ipairs(groups) do unread[i] = {group.name, (group.length or length) - length} end
return {before - length, length, unread}
