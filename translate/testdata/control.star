# n_0: the number 0
# n_3: the number 3
# m_push: calls push with the next 1 of the indexes
# n_1: the number 1
# n_2: the number 2
# plus_one: gives the index + 1
(undefined, array, box_i, n_0, n_3, m_push, f_anonymous, n_1, n_2, iterate, spend_5, attempt, ending, threw, throw, close, one, true, spend_11, spend_11_2, spend_6, spend_6_2, spend_12, spend_6_3, spend_4, spend_18, spend_7, plus_one,) = constants
def main(_):
    # 1: const later = [];
    later = array()
    # 2: outer: for (let i = 0; i < 3; i++) {
    i = box_i[box_i]
    i.v = n_0
    i = box_i[i.v]
    def attempted():
        if spend_5: pass
        # 6: if (x > i) continue outer;
        if x > i.v:
            return 1
        return 0
    # 2: outer: for (let i = 0; i < 3; i++) {
    _1 = 0
    while true:
        if spend_11_2: pass
        if _1:
            if spend_11: pass
            i = box_i[i.v]
            i.v = plus_one[i.v]
        _1 = 1
        if not i.v < n_3:
            break
        if spend_18: pass
        # 3: later.push(() => i);
        later[m_push][f_anonymous[lambda _, i=i: i.v]]
        # 4: for (const x of [1, 2]) {
        _3 = iterate[array(n_1, n_2)]
        _5 = 0
        for x in spend_12[_3]:
            # 5: try {
            _6 = attempt[attempted]
            # 8: switch (x) {
            _7 = 0
            while 1:
                if spend_6_2: pass
                if x == n_1:
                    # 9: case 1: break;
                    break
                else:
                    if spend_6: pass
                    # 10: default: return x;
                    returning = ending[x]
                    _7 = 1
                    break
                break
            # 8: switch (x) {
            if _7 == 1:
                _5 = 1
                break
            if spend_4: pass
            # 5: try {
            if threw[_6]:
                throw[_6]
            elif _6 == 1:
                if spend_6_3: pass
                _5 = 2
                break
        if spend_7: pass
        # 4: for (const x of [1, 2]) {
        close[_3]
        if _5 == 1:
            return returning
        elif _5 == 2:
            continue
    return undefined
