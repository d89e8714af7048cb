package opportunity

import (
	"strings"
	"sync"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/score/checklist"
)

// action is a set of the kinds in actionWords, a bit each.
type action uint16

const (
	search action = 1 << iota
	signIn
)

// actionWords has a line for each kind of action. A phrase is written as one word,
// and matches with or without a space or hyphen. The first two lines are named above.
const actionWords = `search find suche suchen rechercher recherche buscar cerca pesquisar zoeken поиск найти 搜索 検索 검색
login signin logon anmelden connexion connecter iniciarsesión accedi entrar inloggen войти вход 登录 ログイン 로그인
signup register createaccount getstarted freetrial registrieren inscription registrarse registrati cadastro регистрация 注册 新規登録 회원가입
buy cart basket addtobag ordernow checkout kaufen warenkorb acheter panier comprar carrito carrello carrinho купить корзина 购物车 カート 장바구니
book booking reserve reservation appointment buchen réserver reservar prenota забронировать 预订 予約 예약
subscribe newsletter abonnieren abonner suscribirse iscriviti assinar подписаться 订阅
contact kontakt contacto contatti contato контакты 联系我们 お問い合わせ
quote requestdemo calculate calculator angebot devis presupuesto
apply bewerben postuler solicitar
pay paybill donate bezahlen spenden payer pagar donar оплатить
track tracking orderstatus sendungsverfolgung suivi rastrear
upload submit send absenden envoyer enviar invia отправить 提交 送信`

var vocabulary = sync.OnceValue(func() map[string]action {
	words := map[string]action{}
	for kind, line := range strings.Split(actionWords, "\n") {
		for word := range strings.FieldsSeq(line) {
			words[word] = 1 << kind
		}
	}
	return words
})

// A longer name is a headline that happens to hold a verb.
const (
	maxLabelWords = 4
	maxLabelBytes = 60
)

// actionOf returns the one kind of action that a control offers, or none.
func actionOf(control checklist.Control) action {
	switch {
	case control.Type == "password":
		return signIn
	case control.Type == "search" || control.FieldName == "q":
		return search
	case control.Type != "":
		return actionIn(control.Name) & search // other fields are named for data, not actions
	}
	if named := actionIn(control.Name); named != 0 {
		return named
	}
	// Addresses are often English where the page is not.
	path, _, _ := strings.Cut(control.Href, "?")
	path = strings.TrimSuffix(path, "/")
	return vocabulary()[strings.ReplaceAll(path[strings.LastIndexByte(path, '/')+1:], "-", "")]
}

func actionIn(label string) action {
	if len(label) > maxLabelBytes {
		return 0
	}
	var (
		letters [2 * maxLabelBytes]byte
		bounds  [maxLabelWords + 1]int
	)
	joined, count := letters[:0], 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if count++; count > maxLabelWords {
			return 0
		}
		joined = append(joined, word...)
		bounds[count] = len(joined)
	}
	for first := range count {
		for last := count; last > first; last-- {
			if kind := vocabulary()[string(joined[bounds[first]:bounds[last]])]; kind != 0 {
				return kind
			}
		}
	}
	return 0
}
