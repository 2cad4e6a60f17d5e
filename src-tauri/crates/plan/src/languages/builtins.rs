//! Names that mean the language's own function or method, unless the code shows that they mean the project's.

pub(super) const PYTHON_FUNCTIONS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable \
    chr classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset \
    getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map max memoryview \
    min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted \
    staticmethod str sum super tuple type vars zip ArithmeticError AssertionError AttributeError ConnectionError \
    EOFError Exception FileExistsError FileNotFoundError IOError ImportError IndexError KeyError LookupError NameError \
    NotImplementedError OSError OverflowError PermissionError RecursionError RuntimeError StopIteration SyntaxError \
    SystemExit TimeoutError TypeError UnicodeError ValueError Warning ZeroDivisionError";

/// Those of strings, containers, numbers and files.
pub(super) const PYTHON_METHODS: &str = "add append appendleft bit_length capitalize casefold center clear close copy \
    count decode difference difference_update discard encode endswith expandtabs extend find flush format format_map \
    from_bytes fromhex fromkeys get getvalue hex index insert intersection intersection_update is_integer isalnum \
    isalpha isascii isdecimal isdigit isdisjoint isidentifier islower isnumeric isprintable isspace issubset \
    issuperset istitle isupper items join keys ljust lower lstrip partition pop popitem popleft read readline \
    readlines remove removeprefix removesuffix replace reverse rfind rindex rjust rpartition rsplit rstrip seek \
    setdefault sort split splitlines startswith strip swapcase symmetric_difference tell title to_bytes translate \
    truncate union update upper values write writelines zfill";

pub(super) const SCRIPT_GLOBALS: &str = "AbortController Array ArrayBuffer Atomics BigInt Blob Boolean Buffer Bun \
    DataView Date Deno Error Event EventTarget File Float32Array Float64Array FormData Function Headers Image \
    Int16Array Int32Array Int8Array Intl JSON Map Math Number Object Promise Proxy RangeError ReadableStream Reflect \
    RegExp Request Response Set String Symbol SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams \
    Uint16Array Uint32Array Uint8Array WeakMap WeakRef WeakSet WebSocket Worker alert atob btoa cancelAnimationFrame \
    clearInterval clearTimeout confirm console crypto decodeURI decodeURIComponent document encodeURI \
    encodeURIComponent escape eval fetch getComputedStyle globalThis history isFinite isNaN localStorage location \
    navigator parseFloat parseInt performance process prompt queueMicrotask requestAnimationFrame require \
    sessionStorage setImmediate setInterval setTimeout structuredClone unescape window";

/// Those of the standard objects, and the commonest of the DOM and of Node.js.
pub(super) const SCRIPT_METHODS: &str = "abort add addEventListener after append appendChild apply arrayBuffer at \
    before bind blur call catch charAt charCodeAt clear click cloneNode close closest codePointAt concat constructor \
    contains copyWithin createElement decode delete dispatchEvent emit encode endsWith enqueue entries every exec fill \
    filter finally find findIndex findLast findLastIndex flat flatMap focus forEach get getAttribute \
    getBoundingClientRect getContext getDate getDay getFullYear getHours getMilliseconds getMinutes getMonth getReader \
    getSeconds getTime getTimezoneOffset has hasAttribute hasOwnProperty includes indexOf insertBefore join json keys \
    lastIndexOf localeCompare map match matchAll matches next normalize on once padEnd padStart pipe pop postMessage \
    prepend preventDefault push querySelector querySelectorAll read reduce reduceRight reject remove removeAttribute \
    removeChild removeEventListener repeat replace replaceAll resolve reverse search set setAttribute shift slice some \
    sort splice split startsWith stopPropagation subarray substr substring test text then toExponential toFixed \
    toISOString toJSON toLocaleDateString toLocaleString toLocaleTimeString toLowerCase toPrecision toReversed \
    toSorted toString toUTCString toUpperCase trim trimEnd trimStart unshift valueOf values write";

/// Those of the standard library's commonest types and interfaces.
pub(super) const GO_METHODS: &str = "Add After Before Bytes Close Decode Delete Do Done Elem Encode Equal Err Error \
    Flush Format Get Header Interface IsDir IsZero Kind Len Less Load Lock MatchString Name Next Printf Println Put \
    RLock RUnlock Range Read Reset Scan Seek Set Size Stop Store String Sub Sum Swap Text Type Unix Unlock Unwrap \
    Value Wait Write WriteByte WriteHeader WriteRune WriteString";

pub(super) const RUST_FUNCTIONS: &str = "Err Ok Some align_of align_of_val drop size_of size_of_val";

/// Those of the prelude's traits, and of the standard strings, collections, paths, locks and streams.
pub(super) const RUST_METHODS: &str = "abs all and_then any append as_bytes as_deref as_mut as_ref as_slice as_str \
    borrow borrow_mut bytes chain chars clear clone cloned cmp collect contains contains_key copied count dedup deref \
    display drain ends_with entry enumerate eq err exists expect extend filter filter_map find find_map first flat_map \
    flatten flush fmt fold for_each get get_mut hash insert into into_inner into_iter is_empty is_err is_none is_ok \
    is_some iter iter_mut join keys kind last len lines load lock map map_err map_or max min next nth ok ok_or \
    ok_or_else or or_else parent parse partial_cmp peek pop position push push_str read recv remove replace retain rev \
    send skip sort sort_by split starts_with store strip_prefix strip_suffix sum swap take then to_owned to_string \
    to_vec trim truncate try_into unwrap unwrap_or unwrap_or_default unwrap_or_else values write write_all zip";
