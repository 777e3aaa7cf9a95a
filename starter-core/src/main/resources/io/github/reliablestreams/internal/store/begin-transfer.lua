-- Begins to transfer due messages to their partitions, or returns the transfer that has yet to end. It follows delayed.lua,
-- which has the other keys.
-- KEYS 5: the transfer, which is its number and, until it ends, the partition count and the messages' tickets
-- ARGV: the least time to take for the present, the partition count
-- Returns {the transfer's number, its partition count, {{ticket, due time, fields}...}}, or {} if there is nothing to do.
local transfer = split(call('GET', KEYS[5]) or '0')
local tickets, time = {unpack(transfer, 3)}, math.max(now(), ARGV[1] + 0)
-- A transfer that has begun keeps all its messages, since partitions may have accepted them.
local bytesLeft = tickets[1] and math.huge or MOST_BYTES
if #tickets == 0 then
  tickets = call('ZRANGEBYSCORE', dueTimes, TO_TRANSFER, TO_TRANSFER + time, 'LIMIT', 0, MOST_ENTRIES)
  if #tickets == 0 then return {} end
  -- The time keeps the numbers rising when the last one has expired.
  transfer = {string.format('%.0f', math.max(transfer[1] + 1, nowInMicros())), ARGV[2]}
elseif math.abs(time - transfer[1] / 1000) < 1000 then
  -- For a second, a transfer is left to the instance that began it. The clock may have been set back since.
  return {}
end
ignoreMemoryLimit(stream, '')

-- What one call of accept-transfer.lua can take.
local messages, count, argumentsLeft = {}, 0, 2900
while tickets[count + 1] and argumentsLeft > 0 and bytesLeft > 0 do
  count = count + 1
  local ticket = tickets[count]
  forgetScheduleId(ticket)
  local entry = call('XRANGE', delayedEntries, ticket, ticket)[1]
  if entry then
    messages[#messages + 1] = {ticket, (call('ZSCORE', dueTimes, ticket) or 0) % TO_TRANSFER, entry[2]}
    argumentsLeft, bytesLeft = argumentsLeft - 2 - #entry[2], bytesLeft - sizeOf(entry[2])
  end
end

-- This is written again for a transfer that has begun, since WAIT vouches only for what precedes its connection's last write.
call('SET', KEYS[5], transfer[1] .. ' ' .. transfer[2] .. ' ' .. table.concat(tickets, ' ', 1, count))
return {transfer[1], transfer[2], messages}
