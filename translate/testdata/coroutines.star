# n_0: the number 0
# m_log: calls log with the next 1 of the indexes
# s_done: the string "done"
# n_2: the number 2
(undefined, yield_then_1, n_0, to_numeric, one, yield_then_6, console, m_log, s_done, threw, throw, f_count, await_then_1, f_sum, array, call_1, n_2, spread, apply, block, ending,) = constants
def main(_):
    # 1: function* count(n) {
    def count_def(frame, state, sent):
        while 1:
            if state < 3:
                if state < 1:
                    return yield_then_1[undefined]
                elif state < 2:
                    # 2: try {
                    frame.handler = 3
                    # 3: while (n > 0) yield n--;
                    if not frame[1] > n_0:
                        state = 5
                        continue
                    frame[3] = to_numeric[frame[1]]
                    frame[1] = frame[3] - one
                    return yield_then_6[frame[3]]
                else:
                    # 2: try {
                    frame.handler = 0
                    # 5: console.log("done");
                    console[m_log][s_done]
                    # 2: try {
                    if threw[frame[2]]:
                        throw[frame[2]]
                    elif frame[2] != 0:
                        return frame[2]
                    # 1: function* count(n) {
                    return undefined
            elif state < 6:
                if state < 5:
                    # 2: try {
                    frame[2] = sent
                    state = 2
                    continue
                else:
                    frame[2] = 0
                    state = 2
                    continue
            elif state < 7:
                # 3: while (n > 0) yield n--;
                if not frame[1] > n_0:
                    state = 5
                    continue
                frame[3] = to_numeric[frame[1]]
                frame[1] = frame[3] - one
                return yield_then_6[frame[3]]
            else:
                frame[2] = sent
                state = 2
                continue
    # 1: function* count(n) {
    count = f_count[count_def]
    # 8: const sum = async (a, b) => a + (await b);
    def sum_def(frame, state, sent):
        if state < 1:
            return await_then_1[frame[2]]
        else:
            return frame[1] + sent
    sum = f_sum[sum_def]
    # 9: await sum(...count(2));
    return ending[block[apply(sum, undefined, spread(array(), count[call_1](undefined, n_2)))]]
