-- Appends delayed messages that are due by the server's clock, in one bounded step.
-- KEYS: stream, the delayed messages' due times, their entries
-- Returns {milliseconds until the next is due or -1, how many are left, how many were due but had been deleted}.
local stream, dueTimes, entries = KEYS[1], KEYS[2], KEYS[3]

local function firstDue()
  return call('ZRANGEBYSCORE', dueTimes, '-inf', '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2]
end

local due = firstDue()
if not due then return {-1, 0, 0} end

local time, lost = now(), 0
if tonumber(due) <= time then
  -- Nothing rolls back, so find out first that these are allowed. It also gets the move past a memory limit.
  call('XDEL', entries, '0-1')
  call('ZREM', dueTimes, '')

  local bytesLeft = 4e6
  for _, id in ipairs(call('ZRANGEBYSCORE', dueTimes, '-inf', time, 'LIMIT', 0, 500)) do
    local entry = call('XRANGE', entries, id, id)[1]
    if entry then
      call('XADD', stream, '*', unpack(entry[2]))
      call('XDEL', entries, id)
      bytesLeft = bytesLeft - sizeOf(entry[2])
    else
      lost = lost + 1
    end
    call('ZREM', dueTimes, id)
    if bytesLeft <= 0 then break end
  end
  if call('XLEN', entries) == 0 then call('DEL', entries) end
  due = firstDue()
end
return {due and math.max(due - time, 0) or -1, call('ZCARD', dueTimes), lost}
