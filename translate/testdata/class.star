# s_failed: the string "failed"
# s_code: the string "code"
# n_0: the number 0
# d_count: defines the property "count"
# n_7: the number 7
# p_code: the property "code"
(undefined, Error, check_parent, private_name, s_failed, super_call, f_Failure, make_class, s_code, f_get_code, define_member, false, add_private, f_fields, set_fields, n_0, d_count, f_static, call_0, n_7, construct, p_code, ending,) = constants
def main(_):
    # 1: class Failure extends Error {
    _1 = check_parent[Error]
    v_code = private_name["#code"]
    def Failure_def(this, code=undefined):
        # 5: super("failed");
        super_call(this, s_failed)
        # 6: this.#code = code;
        _1 = this.v
        _1[v_code] = code
        # 1: class Failure extends Error {
        return undefined
    _2 = f_Failure[Failure_def]
    _3 = make_class(_2, _1)
    home = _3
    define_member(_3, s_code, f_get_code[lambda this_2: this_2[v_code]], "get", false)
    def fields_def(this_3):
        # 3: #code;
        add_private(this_3, v_code, undefined)
        # 1: class Failure extends Error {
        return undefined
    set_fields(_2, f_fields[fields_def])
    def static_def(this_4):
        # 2: static count = 0;
        this_4[d_count] = n_0
        # 1: class Failure extends Error {
        return undefined
    f_static[static_def][call_0](_2)
    Failure = _2
    # 10: new Failure(7).code;
    return ending[construct(Failure, n_7)[p_code]]
