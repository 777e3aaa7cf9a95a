-- Begins to move due messages to their partitions, or returns the move that has yet to end. It follows delayed.lua,
-- which has the other keys.
-- KEYS 5: the move, which is its number and, until it ends, the partition count and the messages' tickets
-- ARGV: the least time to take for the present, the partition count
-- Returns {the move's number, its partition count, {{ticket, due time, fields}...}}, or {} if nothing is due.
local move = split(call('GET', KEYS[5]) or '0')
local tickets = {unpack(move, 3)}
if #tickets == 0 then
  tickets = call('ZRANGEBYSCORE', dueTimes, TO_MOVE, TO_MOVE + math.max(now(), ARGV[1] + 0), 'LIMIT', 0, 500)
  if #tickets == 0 then return {} end
  -- The time keeps the numbers rising when the last one has expired.
  move = {string.format('%.0f', math.max(move[1] + 1, nowInMicros())), ARGV[2]}
end
ignoreMemoryLimit(stream, '')

-- What one call of accept-move.lua can take.
local messages, count, argumentsLeft, bytesLeft = {}, 0, 2900, 1e6
while tickets[count + 1] and argumentsLeft > 0 and bytesLeft > 0 do
  count = count + 1
  local ticket = tickets[count]
  forgetScheduleId(ticket)
  local entry = call('XRANGE', delayedEntries, ticket, ticket)[1]
  if entry then
    messages[#messages + 1] = {ticket, (call('ZSCORE', dueTimes, ticket) or 0) % TO_MOVE, entry[2]}
    argumentsLeft, bytesLeft = argumentsLeft - 2 - #entry[2], bytesLeft - sizeOf(entry[2])
  end
end

-- This is written again for a move that has begun, since WAIT vouches only for what precedes its connection's last write.
call('SET', KEYS[5], move[1] .. ' ' .. move[2] .. ' ' .. table.concat(tickets, ' ', 1, count))
return {move[1], move[2], messages}
