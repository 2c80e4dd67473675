-- wrk's script: rotates through the requests on stdin, and prints its counts as JSON.
-- Each line is a header, and perhaps a tab and a body.
-- Arguments: the method, how many requests to send (0 for no limit), and the status of a success.

local requests, turn, enough = {}, 0, 0
local worker, wanted

-- Global, so that done() can read them. wrk's own count would let redirects pass as successes.
succeeded, refused, set_cookies = 0, 0, 0

function setup(thread)
  worker = thread
end

-- Holds back every request past the last, so that none of a list is sent twice.
local started, HOUR_MS = 0, 3600000
local function hold_back()
  started = started + 1
  return started > enough and HOUR_MS or 0
end

function init(args)
  wrk.method, enough, wanted = args[1], tonumber(args[2]), tonumber(args[3])
  if enough > 0 then delay = hold_back end
  if wrk.method == "POST" then wrk.body = "" end
  for line in io.lines() do
    local name, value = line:match("^(.-): ([^\t]*)")
    local headers = { [name] = value }
    for common, text in pairs(wrk.headers) do headers[common] = text end
    requests[#requests + 1] = wrk.format(nil, nil, headers, line:match("\t(.*)"))
  end
  requests[1] = requests[1] or wrk.format()
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, headers)
  if headers["set-cookie"] or headers["Set-Cookie"] then set_cookies = set_cookies + 1 end
  if status == wanted then succeeded = succeeded + 1 else refused = refused + 1 end
  if succeeded + refused == enough then
    io.write("enough\n")
    io.flush()
  end
end

function done(summary)
  local errors = summary.errors
  local failed = worker:get("refused") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"succeeded": %d, "failed": %d, "setCookies": %d, "elapsed": %f}',
    worker:get("succeeded"), failed, worker:get("set_cookies"), summary.duration / 1e6))
end
