// llama.cpp's chat templates, with the parsers and grammars that it derives from them, for JavaScript.
#include "bindings.h"
#include "json-schema-to-grammar.h"
#include "server-common.h"

namespace headroom {
namespace {

using Call = const Napi::CallbackInfo&;

Napi::Value fromMessage(Napi::Env env, const common_chat_msg& message) {
    auto calls = Napi::Array::New(env);
    for (const auto& call : message.tool_calls) {
        auto each = Napi::Object::New(env);
        each.Set("name", call.name);
        each.Set("arguments", call.arguments);
        calls.Set(calls.Length(), each);
    }
    auto result = Napi::Object::New(env);
    result.Set("reasoning", message.reasoning_content);
    result.Set("text", message.content);
    result.Set("calls", calls);
    return result;
}

Napi::Value openParser(Call info) {
    const auto params = std::make_shared<common_chat_parser_params>();
    params->parser.load(info[0].As<Napi::String>());
    params->format = static_cast<common_chat_format>(info[1].As<Napi::Number>().Int32Value());
    params->generation_prompt = info[2].As<Napi::String>();

    auto parser = Napi::Object::New(info.Env());
    addFunction(parser, "parse", [params](Call call) {
        return fromMessage(call.Env(), common_chat_parse(call[0].As<Napi::String>(), call[1].ToBoolean(), *params));
    });
    return parser;
}

std::string grammarOf(Call info) {
    common_peg_arena parser;
    parser.load(info[0].As<Napi::String>());
    return build_grammar([&](const common_grammar_builder& builder) { parser.build_grammar(builder, info[1].ToBoolean()); });
}

// Whether the template shows the same prompt when it isn't told about reasoning as when it is told `isOn`.
// The core always tells it.
bool isLikeUntold(const common_chat_template& source, bool isOn) {
    const auto render = [&](const json& switches) {
        json variables = json::parse(R"({
            "messages": [{"role": "user", "content": "Hello"}], "add_generation_prompt": true, "bos_token": "", "eos_token": ""
        })");
        for (const auto& each : switches.items()) {
            variables[each.key()] = each.value();
        }
        jinja::context context(source.source());
        jinja::global_from_json(context, variables, false);
        return jinja::runtime::gather_string_parts(jinja::runtime(context).execute(source.prog))->as_string().str();
    };
    return render(json::object()) == render({{"enable_thinking", isOn}, {"thinking", isOn}});
}

} // namespace

Napi::Value openTemplate(Napi::Env env, const llama_model* model, const std::string& text) {
    // No kind of media is allowed, and there is no folder to read any from.
    const auto options = std::make_shared<server_chat_params>();
    options->use_jinja = true;
    options->reasoning_format = COMMON_REASONING_FORMAT_DEEPSEEK;
    options->tmpls = common_chat_templates_init(model, text);

    auto chat = Napi::Object::New(env);
    chat.Set("source", common_chat_templates_source(options->tmpls.get()));
    chat.Set("abilities", fromJson(env, common_chat_templates_get_caps(options->tmpls.get())));
    addFunction(chat, "apply", [options](Call info) {
        json body = toJson(info[0]);
        std::vector<raw_buffer> files;
        return fromJson(info.Env(), oaicompat_chat_params_parse(body, *options, files));
    });
    addFunction(chat, "isLikeUntold", [options](Call info) {
        return isLikeUntold({common_chat_templates_source(options->tmpls.get()), "", ""}, info[0].ToBoolean());
    });
    return chat;
}

void addChatFunctions(Napi::Object exports) {
    addFunction(exports, "openParser", openParser);
    addFunction(exports, "grammarOf", grammarOf);
}

} // namespace headroom
