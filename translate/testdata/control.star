# n_0: the number 0
# n_3: the number 3
# m_push: calls push with the next 1 of the indexes
# n_1: the number 1
# n_2: the number 2
(undefined, array, box_i, n_0, n_3, m_push, f_anonymous, n_1, n_2, iterate, attempt, ending, threw, throw, close, one, true,) = constants
def main(_):
    # 1: const later = [];
    later = array()
    # 2: outer: for (let i = 0; i < 3; i++) {
    i = box_i[box_i]
    i.v = n_0
    i = box_i[i.v]
    def attempted():
        # 6: if (x > i) continue outer;
        if x > i.v:
            return 1
        return 0
    # 2: outer: for (let i = 0; i < 3; i++) {
    _1 = 0
    while true:
        if _1:
            i = box_i[i.v]
            i.v = i.v + one
        _1 = 1
        if not i.v < n_3:
            break
        # 3: later.push(() => i);
        later[m_push][f_anonymous[lambda _, i=i: i.v]]
        # 4: for (const x of [1, 2]) {
        _3 = iterate[array(n_1, n_2)]
        _5 = 0
        for x in _3:
            # 5: try {
            _6 = attempt[attempted]
            # 8: switch (x) {
            if x == n_1:
                _7 = 0
            else:
                _7 = 1
            _8 = 0
            while 1:
                if _7 <= 0:
                    # 9: case 1: break;
                    break
                # 8: switch (x) {
                if _7 <= 1:
                    # 10: default: return x;
                    returning = ending[x]
                    _8 = 1
                    break
                break
            # 8: switch (x) {
            if _8 == 1:
                _5 = 1
                break
            # 5: try {
            if threw[_6]:
                throw[_6]
            elif _6 == 1:
                _5 = 2
                break
        # 4: for (const x of [1, 2]) {
        close[_3]
        if _5 == 1:
            return returning
        elif _5 == 2:
            continue
    return undefined
