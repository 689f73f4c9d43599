// What crosses between JavaScript and C++. host/core/addon.ts has the types.
#pragma once

#include <string>

#include "common.h"
#include "json.h"
#include "napi.h"

namespace headroom {

inline Napi::Value callJson(Napi::Env env, const char* name, Napi::Value argument) {
    return env.Global().Get("JSON").As<Napi::Object>().Get(name).As<Napi::Function>().Call({argument});
}

inline common_json toJson(Napi::Value value) {
    return common_json::parse(callJson(value.Env(), "stringify", value).As<Napi::String>());
}

inline Napi::Value fromJson(Napi::Env env, const common_json& value) {
    return callJson(env, "parse", Napi::String::New(env, value.dump_safe()));
}

inline llama_tokens toTokens(Napi::Value value) {
    const auto array = value.As<Napi::Uint32Array>();
    return {array.Data(), array.Data() + array.ElementLength()};
}

inline Napi::Value fromTokens(Napi::Env env, const llama_tokens& tokens) {
    auto array = Napi::Uint32Array::New(env, tokens.size());
    std::copy(tokens.begin(), tokens.end(), array.Data());
    return array;
}

// A C++ exception would otherwise end the process.
template <typename Body> void addFunction(Napi::Object owner, const char* name, Body body) {
    owner.Set(name, Napi::Function::New(owner.Env(), [body](const Napi::CallbackInfo& info) -> Napi::Value {
        try {
            if constexpr (std::is_void_v<decltype(body(info))>) {
                body(info);
                return info.Env().Undefined();
            } else {
                return Napi::Value::From(info.Env(), body(info));
            }
        } catch (const std::exception& error) {
            throw Napi::Error::New(info.Env(), error.what());
        }
    }));
}

Napi::Value startCore(const Napi::CallbackInfo& info);
// A template of the model, or the one given as text.
Napi::Value openTemplate(Napi::Env env, const llama_model* model, const std::string& text);
void addChatFunctions(Napi::Object exports);

} // namespace headroom
