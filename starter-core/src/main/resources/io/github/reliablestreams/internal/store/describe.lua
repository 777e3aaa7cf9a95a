-- Describes a stream's key and its groups at one instant. It writes nothing. It follows delayed.lua, for firstDue.
-- KEYS: stream, the delayed messages' due times, then for each expected group: due, paused, dropped
-- ARGV: the parking consumer, then the expected groups
-- Returns {now, length, first id or '', delayed, when the next is due or -1, groups}. A group that wasn't expected is
--       {name}. Any other is {name, last id read, Redis's count of entries read or -1, first unread id or '',
--       first pending id or '', parked, queued, 1 if paused, {{consumer, pending, idle}...}, shelved,
--       those of the parked that wait for their dead letter, Redis's own lag or -1, 1 if a sender has lately
--       dropped entries that it had not read}.
local dueKeyAt = {}
for i = 2, #ARGV do dueKeyAt[ARGV[i]] = 3 * i - 3 end

local function firstId(from)
  local entry = call('XRANGE', stream, from, '+', 'COUNT', 1)[1]
  return entry and entry[1] or ''
end

local function describe(group)
  local at, read = dueKeyAt[group.name], group['last-delivered-id']
  if not at then return {group.name} end

  local consumers, parked, givenUp = {}, 0, 0
  for _, info in ipairs(call('XINFO', 'CONSUMERS', stream, group.name)) do
    info = named(info)
    if info.name == ARGV[1] or info.name == WAITING_LETTERS then
      parked = parked + info.pending
      if info.name == WAITING_LETTERS then givenUp = info.pending end
    else
      consumers[#consumers + 1] = {info.name, info.pending, info.idle}
    end
  end
  local oldest = group.pending > 0 and call('XPENDING', stream, group.name, '-', '+', 1)[1][1] or ''
  local queued = parked > 0 and math.min(call('ZCOUNT', KEYS[at], 0, 0), parked) or 0
  local shelved = parked > queued and math.min(call('ZCOUNT', KEYS[at], SHELVED, '+inf'), parked - queued) or 0
  local paused = call('EXISTS', KEYS[at + 1])
  return {group.name, read, group['entries-read'] or -1, firstId('(' .. read), oldest, parked, queued, paused, consumers,
    shelved, givenUp, group.lag or -1, call('EXISTS', KEYS[at + 2])}
end

local length, groups = call('XLEN', stream), {}
if length > 0 or call('EXISTS', stream) == 1 then
  for i, info in ipairs(call('XINFO', 'GROUPS', stream)) do groups[i] = describe(named(info)) end
end

local delayed = call('ZCARD', KEYS[2])
local due = delayed > 0 and firstDue()
return {now(), length, length > 0 and firstId('-') or '', delayed, due and math.max(due, 0) or -1, groups}
