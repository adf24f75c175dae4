# n_1: the number 1
# times: gives the first index * the second
# n_2: the number 2
# n_3: the number 3
# n_4: the number 4
# record: makes an object with the keys ["n"]
# record_2: makes an object with the keys ["m"]
# template: puts values between ["k" ""]
# p_n: the property "n"
# n_5: the number 5
# s_m: the string "m"
# p_m: the property "m"
# p_missing: the property "missing"
# p_length: the property "length"
# m_min: calls min with the next 2 of the indexes
(undefined, n_1, times, f_f, call_1, n_2, call_2, n_3, n_4, record, spread_properties, record_2, template, to_key, array, hole, extend, to_numeric, one, spread, define, p_n, nullish, n_5, cannot_destructure, s_m, p_m, rest_properties, p_missing, p_length, Math, m_min, ending, spend_46,) = constants
def main(_):
    # 1: const f = (a, b = 1) => a * b;
    def f_def(_, a=undefined, b=undefined):
        if b == undefined:
            b = n_1
        return times[a][b]
    f = f_f[f_def]
    # 2: let n = f(2) + f(3, 4);
    n = f[call_1](undefined, n_2) + f[call_2](undefined, n_3, n_4)
    # 3: const o = { n, ...{ m: 2 }, [`k${n}`]: [1, , ...[n++]] };
    _1 = record(n)
    spread_properties(_1, record_2(n_2))
    _2 = to_key[template(n)]
    _4 = extend(array(n_1), hole)
    _3 = to_numeric[n]
    n = _3 + one
    define(_1, _2, spread(_4, array(_3)))
    o = _1
    if spend_46: pass
    # 4: o.n ??= f(n, (n = 5));
    _1 = o[p_n]
    if nullish[_1]:
        _2 = f[call_2]
        _3 = n
        n = n_5
        _1 = _2(undefined, _3, n_5)
        o[p_n] = _1
    # 5: const { m, ...rest } = o;
    if nullish[o]:
        cannot_destructure(o, "m")
    _1 = array()
    extend(_1, s_m)
    m = o[p_m]
    rest = rest_properties(o, _1)
    # 6: return o.missing?.length ?? rest.n >>> Math.min(m, 1);
    _1 = o[p_missing]
    _2 = undefined if nullish[_1] else _1[p_length]
    return ending[rest[p_n] // Math[m_min][m][n_1] if nullish[_2] else _2]
