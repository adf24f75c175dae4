# n_0: the number 0
# m_log: calls log with the next 1 of the indexes
# s_done: the string "done"
# minus_one: gives the index - 1
# plus: gives the first index + the second
# n_2: the number 2
(undefined, yield_then_1, n_0, to_numeric, one, yield_then_6, console, m_log, s_done, threw, throw, spend_5, spend_10, spend_6, spend_14, spend_6_2, spend_22, minus_one, f_count, await_then_1, spend_6_3, spend_6_4, plus, f_sum, array, call_1, n_2, spread, apply, block, ending,) = constants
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
                    if spend_6_2: pass
                    # 3: while (n > 0) yield n--;
                    if not frame[1] > n_0:
                        state = 5
                        continue
                    if spend_22: pass
                    frame[4] = to_numeric[frame[1]]
                    frame[1] = minus_one[frame[4]]
                    return yield_then_6[frame[4]]
                else:
                    if spend_14: pass
                    # 2: try {
                    frame.handler = 0
                    # 5: console.log("done");
                    console[m_log][s_done]
                    # 2: try {
                    if threw[frame[3]]:
                        if spend_5: pass
                        throw[frame[3]]
                    elif frame[3] != 0:
                        if spend_10: pass
                        return frame[3]
                    elif spend_6: pass
                    # 1: function* count(n) {
                    return undefined
            elif state < 6:
                if state < 5:
                    # 2: try {
                    frame[3] = sent
                    state = 2
                    continue
                else:
                    frame[3] = 0
                    state = 2
                    continue
            elif state < 7:
                if spend_6_2: pass
                # 3: while (n > 0) yield n--;
                if not frame[1] > n_0:
                    state = 5
                    continue
                if spend_22: pass
                frame[4] = to_numeric[frame[1]]
                frame[1] = minus_one[frame[4]]
                return yield_then_6[frame[4]]
            else:
                frame[3] = sent
                state = 2
                continue
    # 1: function* count(n) {
    count = f_count[count_def]
    # 8: const sum = async (a, b) => a + (await b);
    def sum_def(frame, state, sent):
        if state < 1:
            if spend_6_3: pass
            return await_then_1[frame[2]]
        else:
            if spend_6_4: pass
            return plus[frame[1]][sent]
    sum = f_sum[sum_def]
    # 9: await sum(...count(2));
    return ending[block[apply(sum, undefined, spread(array(), count[call_1](undefined, n_2)))]]
